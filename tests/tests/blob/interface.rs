//! What firmware gets when it makes a mistake, and what it can ask about a model.

use spinney_runtime::{Error, FixedTrees, Linear, Model, PackedTrees, Trees};
use spinney_tests::generated::{model, stump, vote};
use spinney_trainer::export::blob::{Aligned, encode};
use spinney_trainer::export::{Optimize, vectors};
use spinney_trainer::model::{self as host, Body, Output, Term};

fn two_classes() -> host::Model {
    vote(2, 2, vec![stump(1, 10.0)])
}

fn line() -> host::Model {
    let term = Term { feature: 0, category: None, mean: 1.0, weights: vec![3.0] };
    model(1, None, Body::Linear(host::Linear { bias: vec![0.5], terms: vec![term] }))
}

fn fixed(model: &host::Model) -> Aligned {
    encode(model, Optimize::Speed).unwrap()
}

#[test]
fn each_misuse_has_its_own_error() {
    let (classes, values, many) =
        (fixed(&two_classes()), fixed(&line()), fixed(&vote(2, 33, vec![stump(0, 1.0)])));
    let [classes, values, many] = [&classes, &values, &many].map(|bytes| Model::from_bytes(bytes).unwrap());
    assert_eq!(classes.classify(&[1.0]), Err(Error::RowLength));
    assert_eq!(classes.classify(&[1_i16, 2, 3]), Err(Error::RowLength));
    assert_eq!(classes.regress(&[1.0, 2.0]), Err(Error::NotARegressor));
    assert_eq!(classes.probabilities(&[1.0, 2.0], &mut [0.0]), Err(Error::TooManyClasses));
    assert_eq!(values.classify(&[1.0]), Err(Error::NotAClassifier));
    assert_eq!(many.classify(&[1.0, 2.0]), Err(Error::TooManyClasses));
    assert_eq!(many.classify_in(&[1.0, 2.0], &mut [0; 33]), Ok(1));
}

#[test]
fn each_type_loads_its_own_kinds() {
    let blobs = [fixed(&two_classes()), encode(&two_classes(), Optimize::Size).unwrap(), fixed(&line())];
    let (yes, no) = (None, Some(Error::OtherKind));
    assert_eq!(blobs.each_ref().map(|bytes| Model::from_bytes(bytes).err()), [yes, yes, yes]);
    assert_eq!(blobs.each_ref().map(|bytes| Trees::from_bytes(bytes).err()), [yes, yes, no]);
    assert_eq!(blobs.each_ref().map(|bytes| FixedTrees::from_bytes(bytes).err()), [yes, no, no]);
    assert_eq!(blobs.each_ref().map(|bytes| PackedTrees::from_bytes(bytes).err()), [no, yes, no]);
    assert_eq!(blobs.each_ref().map(|bytes| Linear::from_bytes(bytes).err()), [no, no, yes]);
}

#[test]
fn padding_is_ignored_and_other_faults_of_the_frame_are_named() {
    let bytes = fixed(&line());
    let padded = Aligned::from([&bytes[..], &[0xFF; 101]].concat().as_slice());
    assert_eq!(Model::from_bytes(&padded).unwrap().regress(&[3_i16]), Ok(6.5));
    let shifted = Aligned::from([&[0][..], &bytes].concat().as_slice());
    assert_eq!(Model::from_bytes(&shifted[1..]).err(), Some(Error::Misaligned));
    for (at, error) in [(0, Error::Magic), (3, Error::Version), (20, Error::Checksum)] {
        let mut changed = bytes.to_vec();
        changed[at] += spinney_runtime::format::MODEL_VERSION;
        assert_eq!(Model::from_bytes(&Aligned::from(changed.as_slice())).err(), Some(error));
    }
}

#[test]
fn the_fingerprint_follows_names_and_not_trees() {
    let original = two_classes();
    let accepts = |update: &host::Model| {
        Model::from_bytes(&fixed(update)).unwrap().require_fingerprint(original.fingerprint()).map(drop)
    };
    assert_eq!(accepts(&vote(2, 2, vec![stump(0, -4.5)])), Ok(()));
    let changes: [fn(&mut host::Model); 4] = [
        |model| model.features.swap(0, 1),
        |model| model.features[0].name.push('!'),
        |model| model.features[0].categories.push("on".into()),
        |model| {
            if let Output::Classes { labels, .. } = &mut model.output {
                labels.swap(0, 1);
            }
        },
    ];
    let vectors =
        vectors::encode(&original, &vectors::Rows { floats: vec![vec![0.0; 2]], ..Default::default() })
            .unwrap();
    for change in changes {
        let mut update = original.clone();
        change(&mut update);
        assert_eq!(accepts(&update), Err(Error::Fingerprint));
        assert_eq!(Model::from_bytes(&fixed(&update)).unwrap().replay(&vectors), Err(Error::Fingerprint));
    }
}

#[test]
fn labels_come_back_by_index() {
    let bytes = fixed(&two_classes());
    let model = Trees::from_bytes(&bytes).unwrap();
    assert_eq!([0, 1, 2, usize::MAX].map(|class| model.label(class)), [Some("c0"), Some("c1"), None, None]);
}
