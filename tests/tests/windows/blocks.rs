//! A block of samples gives what its samples give one at a time, however a recording is cut into blocks.

use std::fs;
use std::process::Command;

use proptest::prelude::*;
use rand::RngExt;
use spinney_boards::output_of;
use spinney_runtime::{Error, Model, OwnedStream};
use spinney_trainer::export::code::{c_header, c_library};
use spinney_trainer::export::vectors::Rows;
use spinney_trainer::export::{Layout, blob};
use spinney_trainer::support::random;

use crate::cores::WARNINGS;
use crate::models;
use crate::owned::loaded;

/// Noise that falls still now and then, with missing values.
fn recording() -> Vec<f32> {
    let mut random = random::stream(0, "blocks", 0);
    let value = |index: usize| match random.random_range(0..30_u32) {
        _ if index / 600 % 3 == 2 => 1.0,
        0 => f32::NAN,
        _ => random.random_range(-9.0..9.0),
    };
    (0..3 * 1300).map(value).collect()
}

#[test]
fn in_the_runtime() {
    let (models, values): (Vec<_>, _) = (models().iter().map(loaded).collect(), recording());
    let config =
        ProptestConfig { cases: 60, rng_seed: prop::test_runner::RngSeed::Fixed(0), ..Default::default() };
    proptest!(config, |(model in prop::sample::select(models), size in 1..400_usize)| {
        let (mut storage, mut blocks) = (vec![0; 8192], OwnedStream::<Model<'static>, 8192>::new());
        let (mut single, has_classes) = (model.stream_in(&mut storage).unwrap(), model.classes() > 0);
        let mut expected = values.chunks(3).filter_map(|sample| {
            let answer = match has_classes {
                true => single.push(sample).unwrap()? as f32,
                false => single.push_regress(sample).unwrap()?,
            };
            Some((answer.to_bits(), single.features().to_vec()))
        });
        blocks.start(model).unwrap();
        for mut block in values.chunks(3 * size) {
            while let Some(answer) = match has_classes {
                true => blocks.push_block(&mut block).unwrap().map(|class| class as f32),
                false => blocks.push_block_regress(&mut block).unwrap(),
            } {
                prop_assert_eq!(Some((answer.to_bits(), blocks.features().to_vec())), expected.next());
            }
            prop_assert!(block.is_empty());
        }
        prop_assert_eq!(expected.next(), None);
    });
}

#[test]
fn a_block_with_part_of_a_sample_is_refused_whole() {
    let (mut storage, mut block) = (vec![0; 4096], &[0_i16; 400][..]);
    let mut stream = loaded(&models()[0]).stream_in(&mut storage).unwrap();
    assert_eq!((stream.push_block(&mut block), block.len()), (Err(Error::RowLength), 400));
    assert_eq!(stream.push_block::<i16>(&mut &[][..]), Ok(None));
}

#[test]
fn in_a_header_and_in_the_library() {
    let (folder, mut source, mut calls) = (tempfile::tempdir().unwrap(), String::new(), String::new());
    let write = |name: &str, bytes: &[u8]| fs::write(folder.path().join(name), bytes).unwrap();
    c_library().iter().for_each(|(name, text)| write(name, text.as_bytes()));
    write("recording", &recording().iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>());
    for (index, model) in models().iter().enumerate() {
        let layout = Layout::holding(model).find(|layout| !layout.is_code()).unwrap();
        write(
            &format!("m{index}.h"),
            c_header(model, &format!("m{index}"), layout, &Rows::default()).unwrap().as_bytes(),
        );
        write(&format!("m{index}"), &blob::encode(model, layout).unwrap());
        source += &format!("#include \"m{index}.h\"\n");
        let kind = if model.output.labels().is_empty() { "VALUES" } else { "CLASSES" };
        calls += &format!("    COMPARE_{kind}(m{index}, float, floats, )\n");
        if model.window.as_ref().unwrap().takes_counts() {
            calls += &format!("    COMPARE_{kind}(m{index}, int16_t, counts, _i16)\n");
        }
    }
    write(
        "main.c",
        (source + &include_str!("blocks.c").replace("    /* Each model */\n", &calls)).as_bytes(),
    );
    let flags = format!(
        "-std=c99 {WARNINGS} -fsanitize=undefined -fsanitize-trap=undefined main.c spinney.c -o main"
    );
    output_of(Command::new("clang").args(flags.split(' ')).current_dir(&folder)).unwrap();
    output_of(Command::new(folder.path().join("main")).current_dir(&folder)).unwrap();
}
