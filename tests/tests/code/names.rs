//! Users' text stays text, and the Rust is welcome in a strict crate.

use spinney_tests::generated::{stump, vote};
use spinney_trainer::Model;
use spinney_trainer::export::code::rust_module;
use spinney_trainer::model::{Feature, Link, Output};

use crate::c::{Batch, WARNINGS};
use crate::rust::Crate;
use crate::subjects::{self, every_form};

#[rustfmt::skip]
const HOSTILE: [&str; 32] = [
    "*/", "/*", "\"; x", "fn", "温度", "1st", "a b", "a_b", "A-B", "a b 2", "", " ", "self", "Self", "_", "??/",
    "back\\", "new\nline", "\r", "\u{202e}", "{{ p }}", "{% x", "{}", "%s", "-1", "1", "é", "ALL", "Option", "f32",
    "a name so long that its identifier has to be cut short 1", "a name so long that its identifier has to be cut short 2",
];

/// The same texts as features, categories and labels.
fn hostile() -> Model {
    let texts = || HOSTILE.map(str::to_owned).to_vec();
    Model {
        features: texts().into_iter().map(|name| Feature { name, categories: texts() }).collect(),
        target: HOSTILE.concat(),
        output: Output::Classes { labels: texts(), link: Link::Share },
        ..vote(HOSTILE.len(), HOSTILE.len(), vec![stump(3, 1.0)])
    }
}

#[test]
fn in_c() {
    let batch = Batch::new(&every_form("hostile", &hostile(), &[]));
    // A name that is defined twice is an error here.
    batch.assert_passes_on_host("gcc -std=c99");
    let main = "int main(void) {
        for (int32_t i = 0; hostile_size_label(i); i++) printf(\"%s|\", hostile_size_label(i));
        printf(\"%d %d %d\", HOSTILE_SIZE_FEATURE_FN, HOSTILE_SIZE_CLASS_1ST, HOSTILE_SIZE_CATEGORY_FN_MINUS_1);
    }";
    batch.write("labels.c", &format!("#include <stdio.h>\n#include \"hostile_size.h\"\n{main}\n"));
    for compiler in ["clang -std=c99", "g++ -std=c++11"] {
        batch.run(&format!("{compiler} {WARNINGS} labels.c -o labels"));
        assert_eq!(batch.run("./labels"), HOSTILE.join("|") + "|3 5 24");
    }
}

#[test]
fn in_rust_with_clippy_rustfmt_and_defmt() {
    let user = Crate::new("names", "defmt = { version = '1', optional = true }\n");
    let mut subjects = every_form("hostile", &hostile(), &[]).to_vec();
    let kinds = ["forest_classes", "gbdt_classes", "gbdt_values", "logistic_two"];
    subjects.extend(
        subjects::learned().into_iter().filter(|one| kinds.iter().any(|kind| one.name.starts_with(kind))),
    );
    subjects.sort_by(|a, b| a.name.cmp(&b.name));
    let mut modules = String::new();
    for subject in &subjects {
        user.write(&format!("src/{}.rs", subject.name), rust_module(&subject.model, subject.form).unwrap());
        modules += &format!("mod {};\n", subject.name);
    }
    let main = r#"
use hostile_speed::{Class, Features, Model, category};

fn main() {
    #[cfg(feature = "defmt")]
    defmt::println!("{} {}", Class::Fn, Features::<f32>::default());
    for class in Class::ALL {
        print!("{class}|");
    }
    let mut row = Features::<i16>::default();
    let before = Model.classify(&row);
    row.fn_ = category::Fn::Minus1.into();
    print!("{} {before:?} {:?}", row.fn_, Model.classify(&row));
}
"#;
    user.write("src/main.rs", modules + main);
    user.write("rustfmt.toml", "");
    assert_eq!(user.cargo("run"), HOSTILE.join("|") + "|24 Unnamed Unnamed_2");
    user.cargo("clippy --features defmt -- -D warnings -D clippy::pedantic");
    user.cargo("fmt --check");
}
