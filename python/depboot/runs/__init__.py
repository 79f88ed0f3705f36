"""Whole jobs that end in a folder of results. They stand above the strategies and the reports."""
