//! The Python package, from its wheel, in an environment of its own that has no Rust.

use super::*;

#[test]
fn the_wheel_converts_trains_and_exports_without_cargo() {
    let home = tempfile::tempdir().unwrap();
    let (tests, programs) = (root().join("python/tests"), home.path().join("venv/bin"));
    run(Command::new("python3").args(["-m", "venv", "venv"]).current_dir(&home));
    let install = || {
        let mut pip = Command::new(programs.join("pip"));
        pip.args(["install", "--no-compile", "--disable-pip-version-check"]).current_dir(&home);
        pip
    };
    run(install().arg("--requirement").arg(tests.join("requirements.txt")));

    {
        let _turn = take_turn();
        // An optimised build would take minutes.
        let mut build = Command::new(programs.join("pip"));
        build.args(["wheel", "--no-deps", "--config-settings=build-args=--profile=dev"]).arg(root());
        run(build
            .current_dir(&home)
            .envs(quick_cargo(root()).get_envs().filter_map(|(key, value)| Some((key, value?)))));
    }
    run(install().args(["--no-index", "--find-links=.", "spinney"]));

    let mut pytest = Command::new(programs.join("python"));
    pytest.args(["-m", "pytest", "-p", "no:cacheprovider"]).arg(tests).current_dir(&home);
    run(pytest.env_clear().env("PATH", &programs).env("OMP_NUM_THREADS", "1"));

    // With `--target`, pip moves the command after it has recorded its place.
    run(Command::new(programs.join("pip")).args(["uninstall", "--yes", "spinney"]));
    run(install().args(["--no-index", "--find-links=.", "--no-deps", "--target=vendor", "spinney"]));
    let script = "import spinney, sklearn.tree; rows = [[0.0], [1.0]]; \
        spinney.convert(sklearn.tree.DecisionTreeClassifier().fit(rows, [0, 1]), rows, 'moved.json')";
    let mut python = Command::new(programs.join("python"));
    run(python.args(["-c", script]).current_dir(&home).env_clear().env("PYTHONPATH", "vendor"));
    assert!(home.path().join("moved.json").exists());
}
