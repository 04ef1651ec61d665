//! The pushes of one hop, and the vote and the events that follow its decision.

use spinney_runtime::window::{Frames, QUICK_CHANNELS};

use super::answer::{SAMPLE_PRICES, lower_rules};
use super::call::rust;
use super::routines::{PLAIN_COUNTS, SURVEY};
use super::{Build, Call, Kernel, Kind, Program, features, frames};
use crate::Result;
use crate::export::blob::sections;
use crate::export::cost::prices::{cycles, flash, stack};
use crate::model::window::Window;
use crate::model::{Input, Model};

static HOP: Kernel = Kernel {
    parts: &["loops", "arithmetic", "passes_assembly", "passes", "frames", "stream"],
    rust: rust!("stream"),
    kind: Some(Kind::Windows),
    ..Kernel::entered_by(&["hop"])
};
static SLIDE: Kernel = Kernel::entered_by(&["make_room"]);
static VOTE: Kernel = Kernel::entered_by(&["vote"]);
static EVENTS: Kernel = Kernel::entered_by(&["is_still", "is_event"]);

impl Program {
    /// Leaves out the work of all but the last of a hop's pushes, which has no quick way.
    pub(in crate::export) fn keep_last_push(&mut self) {
        let pushes_of = [&cycles::PUSH, &cycles::PLAIN_PUSH];
        let each = [
            &cycles::PUSH_OF_CHANNELS,
            &cycles::PUSHED_VALUE,
            &cycles::SCALED_VALUE,
            &cycles::VALUE_BY_RULES,
            &cycles::PLAIN_VALUE,
            &cycles::PUSH_APART,
        ];
        let others = [&cycles::QUICK_PUSH, &cycles::QUICK_VALUE, &cycles::SKIPPED_SAMPLE];
        let is_of_each_intake =
            |call: &&mut Call| [&SLIDE, &frames::FRAMES].iter().any(|&own| std::ptr::eq(own, call.kernel));
        for call in self.calls.iter_mut().filter(is_of_each_intake) {
            call.terms.iter_mut().for_each(|(_, times)| *times = times.div_ceil(self.intakes));
        }
        let mut pushes = 1;
        for (price, times) in self.calls.iter_mut().flat_map(|call| &mut call.terms) {
            if pushes_of.contains(price) {
                pushes = std::mem::replace(times, 1);
            } else if each.contains(price) || SAMPLE_PRICES.contains(price) {
                *times /= pushes;
            } else if others.contains(price) {
                *times = 0;
            }
        }
    }
}

/// `lower_row` adds the calls that take the window's features.
pub(super) fn lower(
    program: &mut Program,
    window: &Window,
    model: &Model,
    lower_row: impl FnOnce(&mut Program) -> Result<()>,
) -> Result<()> {
    let (channels, Frames { kind, samples, count, advance }) =
        (window.channels.len(), window.runtime_frames());
    let ([length, hop], tracks) = window.with_plan(1, |plan| (plan.intake().map(usize::from), plan.tracks()));
    let intakes = usize::from(window.hop) / hop;
    program.intakes = intakes;
    let (scales, events) =
        (sections::scales(window).unwrap_or_default(), sections::events(model).unwrap_or_default());
    let (vote, has_sentinels, floats) =
        (usize::from(window.vote), !model.sentinels().is_empty(), program.input == Input::F32);
    let (is_scaled, is_header) = (floats && !window.has_plain_scales(), program.build == Build::Header);
    let (exponents, kept, carried, storage, copies) = window.with_plan(model.scores(), |plan| {
        (
            plan.exponents.to_vec(),
            plan.kept() as usize,
            plan.carried() as usize,
            plan.storage(),
            plan.copies(),
        )
    });
    let is_compiled = program.build.is_compiled();
    let (bytes, is_plain) =
        (if is_compiled { 2 * kept + 8 * carried } else { 2 * storage }, !is_scaled && !has_sentinels);
    let is_quick = is_plain && if is_compiled { copies } else { channels <= QUICK_CHANNELS };
    // A push that starts a window, lies between two or ends one has no quick way.
    let quick = if is_quick { intakes * hop.saturating_sub(2).min(length - 1) } else { 0 };
    let pushes = intakes * hop - quick;
    let values = pushes * channels;
    program
        .reading(&HOP)
        .table_if(floats && (channels > 1 || is_plain), "exponents", bytemuck::cast_slice(&exponents))
        .table_if(
            is_scaled,
            "scales",
            bytemuck::cast_slice(scales.get(usize::from(is_header)..).unwrap_or_default()),
        )
        .table("events", bytemuck::cast_slice(&events))
        .number("length", count)
        .number("hop", advance)
        .number("intake", length)
        .number("intake_hop", hop)
        .number("frame", samples)
        .number("frame_kind", kind)
        .number("tracks", tracks)
        .number("vote", window.vote)
        .number("kept", kept)
        .number("scaled_channels", scales.len().saturating_sub(1))
        .number("event_words", events.len())
        .pay_once(&[&flash::STREAM, &cycles::HOP, &stack::STREAM])
        .pay(&flash::CHANNELS, channels > 1)
        .pay(&flash::HOPS, hop > 1)
        .pay(&flash::LONG_WINDOW, length * channels > 60)
        .pay(&flash::INTAKE, window.frames.is_some())
        .pay(&cycles::INTAKE, if window.frames.is_some() { intakes } else { 0 })
        .pay(&flash::SCALES, is_scaled)
        .pay(&flash::QUICK_WAY, is_quick)
        .pay(&flash::COPIED_CHANNEL, if is_quick && !floats { channels } else { 0 })
        .pay(&stack::QUICK_WAY, is_quick)
        .pay(&stack::SCALES, is_scaled)
        .pay(&cycles::QUICK_PUSH, quick)
        .pay(&cycles::QUICK_VALUE, quick * channels)
        .pay(&flash::PUSH_BY_RULES, has_sentinels)
        .pay(&flash::CALL_OF_EVENTS, !events.is_empty())
        .pay(&cycles::CALL_OF_EVENTS, !events.is_empty())
        .pay(if is_plain { &cycles::PLAIN_PUSH } else { &cycles::PUSH }, pushes)
        .pay(&cycles::PUSH_APART, if is_quick { pushes } else { 0 })
        .pay(&cycles::PUSH_OF_CHANNELS, if channels > 1 { pushes } else { 0 })
        .pay(if is_plain { &cycles::PLAIN_VALUE } else { &cycles::PUSHED_VALUE }, values)
        .pay(&cycles::SCALED_VALUE, if is_scaled { values } else { 0 })
        .pay(&cycles::VALUE_BY_RULES, if has_sentinels { values } else { 0 })
        .pay(&stack::STREAM_OF_CLASSES, !model.output.labels().is_empty())
        .pay(&stack::STREAM_OF_FLOATS, model.output.labels().is_empty() && model.body.exponent().is_none())
        .pay(&stack::HOPS, hop > 1)
        .pay(&stack::CHANNELS, channels > 1)
        .pay(&stack::CALL_OF_EVENTS, !events.is_empty())
        .pay(&stack::PUSH_BY_RULES, has_sentinels)
        .kept = bytes.next_multiple_of(4);
    program.link_if(floats && is_plain, &PLAIN_COUNTS);
    if has_sentinels {
        lower_rules(program, model, [values, values, 0]);
    }
    program.within(|program| {
        // The features are `i16`, whatever the samples were.
        program.input = Input::I16;
        slide(program, channels, length, hop);
        if window.frames.is_some() {
            window.with_plan(1, |plan| frames::lower(program, plan));
        }
        if !events.is_empty() {
            let looked_at = (usize::from(advance) + 1).min(count.into());
            program
                .call(&EVENTS)
                .pay_once(&[&flash::EVENTS, &cycles::EVENTS, &stack::EVENTS])
                .pay(&flash::STILL_CHANNELS, channels > 1)
                .pay(&cycles::STILL_CHANNEL, channels)
                .pay(&cycles::STILL_SAMPLE, channels * looked_at)
                .pay(&cycles::LAST_STILL_SAMPLE, channels * features::leftover(looked_at));
            program.link(&[&SURVEY]);
        }
        features::lower(program, window);
        lower_row(program)?;
        // Of two votes the later always wins, which a compiler can see.
        if vote == 2 {
            program.call(&VOTE).pay_once(&[&flash::VOTE_OF_TWO, &cycles::VOTE_OF_TWO, &stack::VOTE_OF_TWO]);
        } else if vote > 2 {
            program
                .call(&VOTE)
                .pay_once(&[&flash::VOTE, &cycles::VOTE, &stack::VOTE])
                .pay(&cycles::VOTER, vote)
                .pay(&cycles::PAIR_OF_VOTERS, vote * vote);
        }
        Ok(())
    })
}

/// The way from one complete window or frame to the start of the next.
fn slide(program: &mut Program, channels: usize, length: usize, hop: usize) {
    let (overlap, skipped, calls) = (length.saturating_sub(hop), hop.saturating_sub(length), program.intakes);
    program
        .call(&SLIDE)
        .pay_once(&[&flash::SLIDE, &stack::SLIDE])
        .pay(&cycles::SLIDE, calls)
        .pay(&flash::OVERLAP, overlap > 0)
        .pay(&flash::OVERLAP_OF_CHANNELS, overlap > 0 && channels > 1)
        .pay(&flash::SKIPPING, skipped > 0)
        .pay(&stack::OVERLAP, overlap > 0)
        .pay(&stack::OVERLAP_OF_CHANNELS, overlap > 0 && channels > 1)
        .pay(&cycles::SKIPPED_SAMPLE, skipped)
        .pay(&cycles::MOVED_CHANNEL, if overlap > 0 { channels } else { 0 })
        .pay(&cycles::MOVED_SAMPLE, channels * overlap)
        .pay(&cycles::LAST_MOVED_SAMPLE, channels * features::leftover(overlap));
}
