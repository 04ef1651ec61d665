//! The exports to C and Rust, compiled and run on the host, on the four cores and on an AVR.

mod avr;
mod c;
mod flash;
mod manual;
mod names;
mod rust;
mod subjects;
