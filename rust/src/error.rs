//! What can go wrong in the core.

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The data or settings cannot be used; the message says why and what to do.
    #[error("{0}")]
    Invalid(String),
    #[error("the stored data is damaged ({0})")]
    Damaged(String),
    #[error("stopped on request")]
    Stopped,
}

impl Error {
    pub fn damaged(cause: impl ToString) -> Self {
        Self::Damaged(cause.to_string())
    }
}

pub type Result<T> = std::result::Result<T, Error>;

/// Fails with [`Error::Invalid`] unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::error::Error::Invalid(format!($($message)+)));
        }
    };
}
pub(crate) use ensure;
