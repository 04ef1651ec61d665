//! Unpacks Debian's QEMU into the checkout, for a machine on which apt may not install it.
//!
//! That is so where installing would remove a package, such as a backported `qemu-utils`, and for any user but root.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use spinney_boards::{output_of, unpacked_qemu};

use crate::shell;

/// Leaves a script for each of `programs` in [`unpacked_qemu`], and changes nothing outside `target`.
pub fn unpack(packages: &str, programs: &[&str]) -> Result<()> {
    let scripts = unpacked_qemu();
    let home = scripts.parent().context("the scripts' folder has no parent")?;
    eprintln!("Unpacking {packages} into {}, since apt cannot just install them here.", home.display());
    if home.exists() {
        fs::remove_dir_all(home)?;
    }
    let (downloads, files) = (home.join("downloads"), home.join("files"));
    for package in download(packages, &downloads)? {
        output_of(Command::new("dpkg").arg("-x").arg(package).arg(&files))?;
    }
    fs::remove_dir_all(downloads)?;

    // The scripts come last, so an unpacking that was cut short is done again.
    let libraries = library_folders(&files)?;
    fs::create_dir(&scripts)?;
    for program in programs {
        fs::write(scripts.join(program), launcher(program, &libraries))?;
        output_of(Command::new("chmod").arg("+x").arg(scripts.join(program)))?;
    }
    eprintln!("The tasks find it there. For your own commands, add {} to PATH.", scripts.display());
    Ok(())
}

/// Gets the packages, and those that they need and the machine lacks.
fn download(packages: &str, folder: &Path) -> Result<Vec<PathBuf>> {
    fs::create_dir_all(folder.join("lists/partial"))?;
    // With lists and a cache of its own, apt needs no root.
    let apt = |arguments: &str| {
        let mut apt = shell::command(&format!("apt-get {arguments}"));
        for (option, path) in [("Dir::State::Lists=", folder.join("lists")), ("Dir::Cache=", folder.into())] {
            apt.arg("-o").arg(OsString::from_iter([option.into(), path.into_os_string()]));
        }
        apt.args(["-o", "APT::Sandbox::User=root"]).current_dir(folder);
        apt
    };
    shell::run(&mut apt("update --quiet"))?;
    let plan = output_of(&mut apt(&format!("install --simulate --no-install-recommends {packages}")))?;
    shell::run(apt("download --quiet").args(planned_packages(&plan)))?;
    let files = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    Ok(files.into_iter().filter(|path| path.extension() == Some("deb".as_ref())).collect())
}

/// What a simulated `apt-get install` would add or upgrade.
fn planned_packages(plan: &str) -> Vec<&str> {
    plan.lines().filter_map(|line| line.strip_prefix("Inst ")?.split(' ').next()).collect()
}

/// Such as `usr/lib/x86_64-linux-gnu`, whatever the processor.
fn library_folders(files: &Path) -> Result<Vec<String>> {
    let mut folders = Vec::new();
    for parent in ["usr/lib", "lib"].into_iter().filter(|parent| files.join(parent).is_dir()) {
        for entry in fs::read_dir(files.join(parent))? {
            folders.push(format!("{parent}/{}", entry?.file_name().display()));
        }
    }
    folders.retain(|folder| folder.contains("-linux-"));
    Ok(folders)
}

/// A script that gives the unpacked libraries to this one program. It still works if the checkout is moved.
fn launcher(program: &str, libraries: &[String]) -> String {
    let libraries: Vec<_> = libraries.iter().map(|folder| format!("$files/{folder}")).collect();
    format!(
        "#!/bin/sh\nfiles=\"${{0%/*}}/../files\"\nLD_LIBRARY_PATH=\"{}\" exec \"$files/usr/bin/{program}\" \"$@\"\n",
        libraries.join(":")
    )
}

#[cfg(test)]
mod tests {
    use super::planned_packages;

    #[test]
    fn a_plan_gives_what_it_installs_and_not_what_it_removes() {
        let plan = "The following packages will be REMOVED:\n  qemu-utils\nRemv qemu-utils [1:10.0.2]\n\
            Inst libfdt1 (1.6.1-4 Debian:12 [amd64])\nInst libslirp0 [4.6.0] (4.7.0-1 Debian:12 [amd64])\n\
            Conf libfdt1 (1.6.1-4 Debian:12 [amd64])\n";
        assert_eq!(planned_packages(plan), ["libfdt1", "libslirp0"]);
    }
}
