//! The calls as firmware makes them, and builds that leave kinds of model out.

use spinney_boards::Board;
use spinney_tests::generated::{stump, vote};
use spinney_tests::windowed;
use spinney_trainer::export::code::c_names;
use spinney_trainer::export::{Layout, Options, blob, update};

use crate::{Project, WARNINGS, assert_same_as_rust, blobs, models, vectors_of};

#[test]
fn misuse_and_bad_updates_get_errors() {
    let (project, mut windows) = (Project::new(), windowed::models());
    let (rows, samples) = (vote(2, 2, vec![stump(1, 5.0)]), windows.remove(1));
    for (name, model) in [("rows", &rows), ("samples", &samples)] {
        project.write(&format!("{name}.h"), c_names(model, name, Layout::Fixed).unwrap());
        project.write(&format!("{name}.bin"), update(model, &Options::default()).unwrap());
    }
    let other = blob::encode(&vote(2, 2, vec![stump(0, 5.0)]), Layout::Fixed).unwrap();
    project.write("mismatched.bin", [&other[..], &vectors_of(&rows, 48)[..]].concat());
    project.write("longer.bin", &*blob::encode(&windows[0], Layout::Packed).unwrap());
    project.write("interface.c", include_str!("interface.c"));
    project.run(&format!("gcc -std=c99 {WARNINGS} interface.c spinney.c -o interface"));
    project.run("./interface");
}

#[test]
fn a_build_for_the_kinds_that_the_names_give_takes_that_model_and_refuses_others() {
    let all: Vec<_> = models(40);
    let needs = |(name, model): &(String, _)| {
        let layouts = Layout::holding(model).filter(|&layout| layout != Layout::Sums);
        let kinds = layouts.map(|layout| {
            let names = c_names(model, name, layout).unwrap();
            names.split_once("_KINDS (").unwrap().1.split(')').next().unwrap().to_owned()
        });
        kinds.collect::<Vec<_>>()
    };
    let (needs, files): (Vec<_>, Vec<_>) =
        (all.iter().flat_map(needs).collect(), all.iter().flat_map(blobs).collect());
    for kinds in [
        "SPINNEY_REGULAR",
        "SPINNEY_FIXED+SPINNEY_WINDOWS",
        "SPINNEY_PACKED+SPINNEY_REGIONS+SPINNEY_SENTINELS",
    ] {
        let printed = Project::compiled_by(&format!("clang -std=c99 -DSPINNEY_KINDS={kinds}")).probe(&files);
        let mut taken = 0;
        for ((file, needs), line) in files.iter().zip(&needs).zip(printed.lines()) {
            if needs.split('+').all(|kind| kinds.contains(kind)) {
                taken += assert_same_as_rust(kinds, std::slice::from_ref(file), line).len();
            } else {
                assert_eq!(line, "[7, 0, 0]", "{kinds}: {} is of another kind", file.0);
            }
        }
        assert!(taken > 0 && taken < files.len(), "{kinds}");
    }
}

#[test]
fn loading_and_classifying_with_one_kind_takes_little_flash() {
    let project = Project::new();
    for kind in ["FIXED", "PACKED", "REGULAR", "NETWORK", "REGIONS"] {
        let roots = "-Wl,--gc-sections,-e,spinney_load,-u,spinney_classify";
        let flags = format!(
            "-Os -ffunction-sections -fdata-sections -DSPINNEY_KINDS=SPINNEY_{kind} -nostdlib {roots}"
        );
        project.cross_compile(Board::M0, &format!("{flags} spinney.c -lgcc -o one.elf"));
        let sizes = project.run("arm-none-eabi-size one.elf");
        let bytes: usize = sizes.lines().nth(1).unwrap().split_whitespace().next().unwrap().parse().unwrap();
        assert!(bytes <= 2560, "{kind} takes {bytes} bytes");
    }
}
