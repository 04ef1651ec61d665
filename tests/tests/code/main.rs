//! The exports to C and Rust, compiled and run on the host, on the four cores and on an AVR.

mod c;
mod rust;
mod subjects;
