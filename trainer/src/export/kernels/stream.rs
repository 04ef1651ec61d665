//! The pushes of one hop, and the vote and the events that follow its decision.

use super::answer::{SAMPLE_PRICES, lower_rules};
use super::call::rust;
use super::{Build, Kernel, Kind, Program, features};
use crate::Result;
use crate::export::blob::sections;
use crate::export::cost::prices::{cycles, flash, stack};
use crate::model::window::Window;
use crate::model::{Input, Model};

static HOP: Kernel = Kernel {
    parts: &["stream"],
    rust: rust!("stream"),
    kind: Some(Kind::Windows),
    ..Kernel::entered_by(&["hop"])
};
static VOTE: Kernel = Kernel::entered_by(&["vote"]);
static EVENTS: Kernel = Kernel::entered_by(&["is_still", "is_event"]);

impl Program {
    /// Leaves out the work of all but the last of a hop's pushes.
    pub(in crate::export) fn keep_last_push(&mut self, pushes: usize) {
        let each = [
            &cycles::PUSH,
            &cycles::PUSH_OF_CHANNELS,
            &cycles::PUSHED_VALUE,
            &cycles::SCALED_VALUE,
            &cycles::VALUE_BY_RULES,
        ];
        let terms = self.calls.iter_mut().flat_map(|call| &mut call.terms);
        terms
            .filter(|(price, _)| each.contains(price) || SAMPLE_PRICES.contains(price))
            .for_each(|(_, times)| *times /= pushes);
    }
}

/// `lower_row` adds the calls that take the window's features.
pub(super) fn lower(
    program: &mut Program,
    window: &Window,
    model: &Model,
    lower_row: impl FnOnce(&mut Program) -> Result<()>,
) -> Result<()> {
    let (channels, pushes, vote) = (window.channels.len(), usize::from(window.hop), usize::from(window.vote));
    let (scales, events) =
        (sections::scales(window).unwrap_or_default(), sections::events(model).unwrap_or_default());
    let (values, has_sentinels, floats) =
        (pushes * channels, !model.sentinels().is_empty(), program.input == Input::F32);
    let (is_scaled, is_header) = (floats && scales.len() > 1, program.build == Build::Header);
    let (exponents, kept, storage) = window
        .with_plan(model.scores(), |plan| (plan.exponents.to_vec(), plan.kept() as usize, plan.storage()));
    let kept = 2 * if program.build.is_compiled() { kept } else { storage };
    program
        .reading(&HOP)
        .table_if(floats && channels > 1, "exponents", bytemuck::cast_slice(&exponents))
        .table_if(
            is_scaled,
            "scales",
            bytemuck::cast_slice(scales.get(usize::from(is_header)..).unwrap_or_default()),
        )
        .table("events", bytemuck::cast_slice(&events))
        .number("length", window.length)
        .number("hop", window.hop)
        .number("vote", window.vote)
        .number("kept", kept / 2)
        .number("scaled_channels", scales.len().saturating_sub(1))
        .number("event_words", events.len())
        .pay_once(&[&flash::STREAM, &cycles::HOP, &stack::STREAM])
        .pay(&flash::CHANNELS, channels > 1)
        .pay(&flash::HOPS, pushes > 1)
        .pay(&flash::LONG_WINDOW, usize::from(window.length) * channels > 60)
        .pay(&flash::SCALES, is_scaled)
        .pay(&flash::PUSH_BY_RULES, has_sentinels)
        .pay(&flash::CALL_OF_EVENTS, !events.is_empty())
        .pay(&cycles::CALL_OF_EVENTS, !events.is_empty())
        .pay(&cycles::PUSH, pushes)
        .pay(&cycles::PUSH_OF_CHANNELS, if channels > 1 { pushes } else { 0 })
        .pay(&cycles::PUSHED_VALUE, values)
        .pay(&cycles::SCALED_VALUE, if is_scaled { values } else { 0 })
        .pay(&cycles::VALUE_BY_RULES, if has_sentinels { values } else { 0 })
        .pay(&stack::STREAM_OF_CLASSES, !model.output.labels().is_empty())
        .pay(&stack::HOPS, pushes > 1)
        .pay(&stack::CHANNELS, channels > 1)
        .pay(&stack::CALL_OF_EVENTS, !events.is_empty())
        .pay(&stack::PUSH_BY_RULES, has_sentinels)
        .kept = kept.next_multiple_of(4);
    if has_sentinels {
        lower_rules(program, model, [values, values, 0]);
    }
    program.within(|program| {
        // The features are `i16`, whatever the samples were.
        program.input = Input::I16;
        if !events.is_empty() {
            program
                .call(&EVENTS)
                .pay_once(&[&flash::EVENTS, &cycles::EVENTS, &stack::EVENTS])
                .pay(&flash::STILL_CHANNELS, channels > 1)
                .pay(&cycles::STILL_CHANNEL, channels)
                .pay(&cycles::STILL_SAMPLE, channels * pushes.min(usize::from(window.length) - 1));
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
