use safetensors::Dtype;
use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64;

use super::tensors::Tensors;
use super::*;
use crate::learn::Sources;
use crate::parse::biaffine::{Biaffine, Settings, Shape};
use crate::parse::transition;
use crate::planted::treebank;
use crate::watch::Watch;

/// The bytes read back as they are, and not with one more or less.
fn round_trip<T: Part>(bytes: &[u8]) {
    assert!(T::from_bytes(bytes).unwrap().to_bytes().unwrap() == bytes, "{}", T::NAME);
    assert!(T::from_bytes(&[bytes, &[0]].concat()).is_err(), "{}", T::NAME);
    assert!(T::from_bytes(&bytes[..bytes.len() - 1]).is_err(), "{}", T::NAME);
}

fn digest<T: Part>(part: Result<T>) -> u32 {
    let bytes = part.unwrap().to_bytes().unwrap();
    round_trip::<T>(&bytes);
    xxh3_64(&bytes) as u32
}

/// The digests are of what depboot 0.1.0 wrote, so they pin feature hashes as well as layouts.
/// They also change with training; then check with `tests/test_stored.py` before renewing them.
#[test]
fn postcard_parts_keep_their_bytes() {
    let (gold, watch) = (treebank(30, 1), &Watch::default());
    let sources = Sources::only(&gold);
    let words = ["a", "b"].map(String::from);
    let digests = [
        digest(Tagger::train(&sources, 0, Tagger::BYTES, watch)),
        digest(LabelGuesser::train(&sources, 0, watch)),
        digest(TransitionParser::train(&sources, &transition::Settings::default(), watch)),
        digest(Lemmatizer::train(&gold, 0, watch)),
        digest(Ok(WordClasses::new([(7, [1, 2, 3, 4]), (5, [4, 3, 2, 1])]))),
        digest(WordVectors::from_rows(&words, vec![1.0, 2.0, 4.0, 3.0], 2, watch)),
    ];
    // A corpus is only ever read by the version that wrote it.
    round_trip::<Corpus>(&gold.to_bytes().unwrap());
    let released = [3399216118, 697414876, 3229019401, 1338345990, 342352015, 1364381545];
    assert_eq!(digests, released);
}

#[test]
fn a_segmenter_of_format_1_is_stored_anew() {
    let segmenter = v1::segmenter(&[0, 0], Spelling::literal(["l'an"])).unwrap();
    round_trip::<Segmenter>(&segmenter.to_bytes().unwrap());
    assert!(v1::segmenter(&[0], Spelling::literal([])).is_err());
}

fn network() -> Vec<u8> {
    let (words, watch) = (["a", "b"].map(String::from), &Watch::default());
    let vectors = WordVectors::from_rows(&words, vec![1.0, 2.0, 4.0, 3.0], 2, watch).ok();
    let shape = Shape { input: 5, units: 4, layers: 2, arc: 3, label: 6, tag: 7 };
    let settings = Settings { shape, vectors: vectors.map(Into::into), ..Settings::default() };
    let network = Biaffine::train(&Sources::only(&treebank(5, 1)), None, &settings, watch);
    network.unwrap().to_bytes().unwrap()
}

fn opens<'a>(bytes: &'a [u8], change: impl FnOnce(&mut Tensors<'a>, &mut Value)) -> bool {
    let mut tensors = Tensors::from_bytes(bytes).unwrap();
    let mut config = serde_json::from_str(&tensors.config).unwrap();
    change(&mut tensors, &mut config);
    tensors.config = config.to_string();
    Biaffine::from_bytes(&tensors.into_bytes().unwrap()).is_ok()
}

#[test]
fn a_network_may_gain_fields_and_tensors() {
    let bytes = network();
    round_trip::<Biaffine>(&bytes);
    assert!(opens(&bytes, |tensors, config| {
        tensors.insert("later", Dtype::U8, &[2], &[1u8, 2]).unwrap();
        config["shape"]["later"] = json!(3);
    }));
}

#[test]
fn a_network_with_a_wrong_tensor_is_refused() {
    let (bytes, ones) = (network(), vec![0xffu8; 1 << 16]);
    for (name, view) in Tensors::from_bytes(&bytes).unwrap().views {
        assert!(!opens(&bytes, |all, _| _ = all.views.remove(&name)), "{name} is missing");
        let (dtype, data, shape) = (view.dtype(), view.data(), view.shape());
        let fits = |shape: &[usize], data| {
            opens(&bytes, |all, _| all.insert(&name, dtype, shape, data).unwrap())
        };
        let shorter = [&[shape[0] - 1], &shape[1..]].concat();
        assert!(fits(shape, data) && !fits(&shorter, &data[data.len() / shape[0]..]), "{name}");
        assert!(!fits(&[shape, &[1]].concat(), data), "{name} has another rank");
        // All ones are NaN as floats, and out of order as features.
        let any_bits = dtype == Dtype::I8 || name == "vectors.words";
        assert_eq!(fits(shape, &ones[..data.len()]), any_bits, "{name}");
    }
}

#[test]
fn a_network_with_a_wrong_configuration_is_refused() {
    let bytes = network();
    for (place, value) in [
        ("/shape/units", json!(5)),
        ("/shape/layers", json!(1)),
        ("/shape/layers", json!(u64::MAX)),
        ("/shape/arc", json!(0)),
        ("/context_width", json!(1)),
        ("/scheme/labels", json!(["root"])),
        ("/scheme/places", json!([])),
        ("/scheme/places", json!(vec![[true, false]; 4])),
        ("/tagset/tags/0/0", json!(99)),
    ] {
        assert!(!opens(&bytes, |_, config| *config.pointer_mut(place).unwrap() = value), "{place}");
    }
}
