//! Running core code from Python: on threads of its own, with progress, and stopped by Ctrl-C.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use pyo3::prelude::*;

use super::corpus::PyCorpus;
use crate::corpus::Corpus;
use crate::error::{Error, Result};
use crate::watch::Watch;

const POLL: Duration = Duration::from_millis(50);
/// Below this many words, starting threads costs more than it saves.
const FEW_WORDS: usize = 200;

#[pyclass(frozen, module = "depboot._native")]
pub struct Job {
    threads: usize,
    progress: Option<Py<PyAny>>,
}

#[pymethods]
impl Job {
    #[new]
    #[pyo3(signature = (threads=None, progress=None))]
    fn new(threads: Option<usize>, progress: Option<Py<PyAny>>) -> Self {
        Self { threads: threads.unwrap_or(0), progress }
    }
}

/// Turns a panic into an error. A perceptron's indices are checked as they are used, so one that
/// was changed along with its checksum ends up here.
pub fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let cause = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(panic.downcast_ref::<&str>().copied());
        Err(Error::Invalid(format!(
            "internal error ({}); unless the model file was edited, this is a fault in depboot",
            cause.unwrap_or("no cause given")
        )))
    })
}

impl Job {
    /// Runs `work` in a fresh pool, which a later fork cannot break, while this thread attends to
    /// signals and the progress callback. An exception from either stops the work.
    pub fn run<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&Watch) -> Result<T> + Send,
    ) -> PyResult<T> {
        let watch = Watch::default();
        let attend = |py: Python<'_>| -> PyResult<()> {
            py.check_signals()?;
            self.progress
                .iter()
                .try_for_each(|report| report.call1(py, (watch.fraction(),)).map(drop))
        };
        py.detach(|| {
            let pool = rayon::ThreadPoolBuilder::new()
                .num_threads(self.threads)
                .build()
                .map_err(|error| Error::Invalid(format!("cannot start threads: {error}")))?;
            let (sender, receiver) = mpsc::channel();
            let outcome = pool.in_place_scope(|scope| {
                let watch = &watch;
                scope.spawn(move |_| drop(sender.send(guarded(|| work(watch)))));
                loop {
                    match receiver.recv_timeout(POLL) {
                        Ok(result) => return result.map_err(PyErr::from),
                        Err(RecvTimeoutError::Disconnected) => return Err(Error::Stopped.into()),
                        Err(RecvTimeoutError::Timeout) => {
                            Python::attach(attend).inspect_err(|_| watch.stop())?
                        }
                    }
                }
            });
            drop(receiver);
            outcome
        })
    }

    /// [`Self::predict`] from one corpus to another.
    pub fn annotate(
        &self,
        py: Python<'_>,
        corpus: &PyCorpus,
        work: impl FnOnce(&Corpus, &Watch) -> Result<Corpus> + Send,
    ) -> PyResult<PyCorpus> {
        Ok(self.predict(py, corpus.0.word_count(), |watch| work(&corpus.0, watch))?.into())
    }

    /// As [`Self::run`], but on this thread if the input has only a few words.
    pub fn predict<T: Send>(
        &self,
        py: Python<'_>,
        words: usize,
        work: impl FnOnce(&Watch) -> Result<T> + Send,
    ) -> PyResult<T> {
        if words < FEW_WORDS {
            Ok(py.detach(|| guarded(|| work(&Watch::default())))?)
        } else {
            self.run(py, work)
        }
    }
}
