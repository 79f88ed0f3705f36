//! Values as postcard bytes, in which no field has a name: any change to a struct is a new format.

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

pub fn to_bytes(value: &impl Serialize) -> Result<Vec<u8>> {
    postcard::to_stdvec(value).map_err(Error::damaged)
}

pub fn from_bytes<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T> {
    match postcard::take_from_bytes(bytes).map_err(Error::damaged)? {
        (value, []) => Ok(value),
        (_, rest) => Err(Error::damaged(format!("{} bytes follow its end", rest.len()))),
    }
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
