//! Named tensors with their types and shapes, and a JSON text, in the safetensors format.

use std::collections::BTreeMap;

use bytemuck::Pod;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};

use crate::error::{Error, Result};

/// The only entry of the metadata, since several would be written in no fixed order.
const CONFIG: &str = "config";

#[derive(Default)]
pub struct Tensors<'a> {
    pub config: String,
    pub views: BTreeMap<String, TensorView<'a>>,
}

impl<'a> Tensors<'a> {
    pub fn from_bytes(bytes: &'a [u8]) -> Result<Self> {
        let (_, header) = SafeTensors::read_metadata(bytes).map_err(Error::damaged)?;
        let config = header.metadata().as_ref().and_then(|all| all.get(CONFIG));
        let views = SafeTensors::deserialize(bytes).map_err(Error::damaged)?.tensors();
        Ok(Self { config: config.cloned().unwrap_or_default(), views: views.into_iter().collect() })
    }

    pub fn into_bytes(self) -> Result<Vec<u8>> {
        let metadata = [(CONFIG.to_owned(), self.config)].into_iter().collect();
        safetensors::serialize(self.views, Some(metadata)).map_err(Error::damaged)
    }

    pub fn insert(
        &mut self,
        name: &str,
        dtype: Dtype,
        shape: &[usize],
        values: &'a [impl Pod],
    ) -> Result<()> {
        let view = TensorView::new(dtype, shape.to_vec(), bytemuck::cast_slice(values));
        self.views.insert(name.to_owned(), view.map_err(Error::damaged)?);
        Ok(())
    }

    pub fn has(&self, prefix: &str) -> bool {
        self.views.keys().any(|name| name.starts_with(prefix))
    }

    /// The size of a tensor along one axis, or 0 if it lacks either.
    pub fn size(&self, name: &str, axis: usize) -> usize {
        self.views.get(name).and_then(|view| view.shape().get(axis).copied()).unwrap_or(0)
    }

    /// The values of a tensor, which must have this type and shape.
    pub fn get<T: Pod>(&self, name: &str, dtype: Dtype, shape: &[usize]) -> Result<Vec<T>> {
        let view =
            self.views.get(name).ok_or_else(|| Error::damaged(format!("{name} is missing")))?;
        let (found, expected) = ((view.dtype(), view.shape()), (dtype, shape));
        if found != expected {
            return Err(Error::damaged(format!("{name} is {found:?}, not {expected:?}")));
        }
        Ok(bytemuck::pod_collect_to_vec(view.data()))
    }
}
