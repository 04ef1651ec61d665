//! A network does not collapse on classes that are easy to tell apart.

use crate::Folder;
use crate::cases::table;
use crate::recorder::{PACES, Recorder};

#[test]
fn the_saved_network_is_right_for_every_seed() {
    let (folder, mut recorder) = (Folder::with(""), Recorder::new(0));
    for (take, (label, pace)) in PACES.repeat(4).into_iter().enumerate() {
        let [a, b] = [(); 2].map(|()| recorder.tone(300, pace, 500.0));
        let lines = a.iter().zip(b).map(|(a, b)| format!("{},{}", a / 1000.0, 1.0 + b / 1000.0));
        folder.write(&format!("easy/{label}/{take}.csv"), &table("a,b", lines));
    }
    for seed in 0..8 {
        folder.run(&format!("train easy --window 100 --model network --hidden 8 --no-score --seed {seed}"));
        assert_eq!(folder.json("evaluate model.json easy --json")["accuracy"], 1.0, "seed {seed}");
    }
}
