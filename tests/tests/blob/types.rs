//! The runtime's narrow types load what they are named for, and refuse the rest.

use spinney_runtime::{
    Convolution, Error, ForRows, ForWindows, I16Only, Network, PackedTrees, Trees, WithSentinels, WithUnknown,
};
use spinney_tests::generated::{add_region, stump, vote};
use spinney_tests::windowed::{forest, framed_models, full_window, model_of};
use spinney_trainer::Model;
use spinney_trainer::export::{Layout, blob};

#[test]
fn each_wrapper_adds_or_leaves_out_its_own_kind() {
    let plain = vote(1, 2, vec![stump(0, 1.0)]);
    let (ruled, mut guarded) = (Model { missing: Some(vec!["-1".into()]), ..plain.clone() }, plain.clone());
    add_region(&mut guarded, 0);
    let models = [plain, ruled, model_of(full_window(4, 4, 1), 2, &forest()), guarded];
    let blobs = models.each_ref().map(|model| blob::encode(model, Layout::Packed).unwrap());
    macro_rules! loads {
        ($type:ty) => {
            blobs.each_ref().map(|blob| match <$type>::from_bytes(blob) {
                Err(Error::OtherKind) => false,
                loaded => loaded.map(|_| true).unwrap(),
            })
        };
    }
    assert_eq!(loads!(Trees), [true, true, true, false]);
    assert_eq!(loads!(I16Only<PackedTrees>), [true, true, true, false]);
    assert_eq!(loads!(ForRows<PackedTrees>), [true, false, false, false]);
    assert_eq!(loads!(WithSentinels<ForRows<PackedTrees>>), [true, true, false, false]);
    assert_eq!(loads!(ForWindows<PackedTrees>), [true, false, true, false]);
    assert_eq!(loads!(ForRows<WithUnknown<PackedTrees>>), [true, false, false, true]);
    assert_eq!(loads!(ForRows<Network>), [false; 4]);
    assert_eq!(
        models.map(|model| Layout::Packed.runtime_type(&model).unwrap().to_string()),
        [
            "ForRows<PackedTrees>",
            "WithSentinels<ForRows<PackedTrees>>",
            "ForWindows<PackedTrees>",
            "ForRows<WithUnknown<PackedTrees>>"
        ]
    );
}

#[test]
fn a_convolution_is_a_kind_of_its_own() {
    let [on_means, convolution] = [1, 2].map(|place| framed_models().remove(place));
    let blobs = [&on_means, &convolution].map(|model| blob::encode(model, Layout::shipped(model)).unwrap());
    let refusals = |blob| {
        [Convolution::from_bytes(blob).err(), Trees::from_bytes(blob).err(), Network::from_bytes(blob).err()]
    };
    let other = Some(Error::OtherKind);
    assert_eq!([refusals(&blobs[0]), refusals(&blobs[1])], [[other, None, other], [None, other, other]]);
    assert_eq!(
        Layout::Convolution.runtime_type(&convolution).unwrap().to_string(),
        "ForWindows<Convolution>"
    );
}
