//! Models as bytes. The model file adds the format version and the checksum.

use serde::{Serialize, de::DeserializeOwned};

use crate::error::Result;

pub fn to_bytes(value: &impl Serialize) -> Result<Vec<u8>> {
    Ok(postcard::to_stdvec(value)?)
}

pub fn from_bytes<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    Ok(postcard::from_bytes(bytes)?)
}

/// `#[serde(with = "codec::raw")]` keeps a vector of numbers as one block, which loads at once.
pub mod raw {
    use bytemuck::Pod;
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    const _: () = assert!(cfg!(target_endian = "little"), "stored numbers are little-endian");

    pub fn serialize<T: Pod, S: Serializer>(values: &[T], to: S) -> Result<S::Ok, S::Error> {
        to.serialize_bytes(bytemuck::cast_slice(values))
    }

    pub fn deserialize<'de, T: Pod, D: Deserializer<'de>>(from: D) -> Result<Vec<T>, D::Error> {
        let bytes = <&[u8]>::deserialize(from)?;
        if bytes.len() % size_of::<T>() != 0 {
            return Err(D::Error::custom("a block of numbers is cut short"));
        }
        Ok(bytemuck::pod_collect_to_vec(bytes))
    }
}

/// `#[serde(serialize_with = "codec::sorted")]` gives a hash map the same bytes on every run.
pub fn sorted<K: Ord + Serialize, V: Serialize, S: serde::Serializer>(
    map: &foldhash::HashMap<K, V>,
    to: S,
) -> std::result::Result<S::Ok, S::Error> {
    map.iter().collect::<std::collections::BTreeMap<_, _>>().serialize(to)
}
