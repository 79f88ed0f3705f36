"""Every option that several functions, commands or a spec share, declared once."""
