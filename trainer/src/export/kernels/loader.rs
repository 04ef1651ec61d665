//! What firmware does once: it loads a blob, and starts a stream.
//!
//! Code that reads a blob is linked by kinds, whatever the model in it needs. So all of its flash is priced here.

use spinney_runtime::STACK_CLASSES;

use super::{Kernel, Kind, Program};
use crate::Result;
use crate::export::Layout;
use crate::export::cost::prices::{flash, ram, stack};
use crate::model::Model;

static LOADER: Kernel = Kernel::entered_by(&["setup"]);

pub(super) fn lower(program: &mut Program, model: &Model, layout: Layout) -> Result<()> {
    let (kinds, is_value, is_compiled) =
        (program.kinds(), model.output.labels().is_empty(), program.build.is_compiled());
    let (has_window, has_region) = (model.window.is_some(), model.region.is_some());
    if !is_compiled {
        program.calls.iter_mut().for_each(|call| call.stored = 0);
    }
    let call = program.reading(&LOADER);
    call.pay_once(&[&flash::LOADER, &stack::LOADER, &ram::MODEL])
        .pay(&ram::REGION, has_region)
        .pay(&ram::STREAM, has_window);
    // A loaded convolution's stream has none of the other features, and is part of its own price.
    let is_apart = !is_compiled && kinds.contains(&Kind::Convolution);
    call.pay(&stack::LOADER_OF_A_WINDOW, has_window).pay(&flash::WINDOWS, has_window && !is_apart);
    if is_compiled {
        return Ok(());
    }
    for kind in &kinds {
        call.pay_once(match kind {
            Kind::Fixed => const { &[&flash::FIXED_TREES, &ram::TREES, &stack::CHECK_OF_TREES] },
            Kind::Packed => const { &[&flash::PACKED_TREES, &stack::CHECK_OF_TREES] },
            Kind::Linear => const { &[&flash::LINEAR_MODELS] },
            Kind::Regular => const { &[&flash::REGULAR_TREES, &ram::TREES] },
            Kind::Network => const { &[&flash::NETWORKS, &ram::TREES] },
            Kind::Convolution => {
                const { &[&flash::CONVOLUTIONS, &ram::TREES, &stack::CHECK_OF_A_CONVOLUTION] }
            }
            Kind::Regions => const { &[&flash::REGIONS] },
            Kind::Sentinels => const { &[&flash::SENTINELS] },
            Kind::Windows => &[],
        });
    }
    let is_fixed = kinds.contains(&Kind::Fixed);
    call.pay(&flash::REGIONS_BESIDE_BODIES, has_region && !model.is_detector())
        // A C library with regions also loads detectors, which have the other features.
        .pay(&flash::REGIONS_BESIDE_CONVOLUTIONS, has_region && kinds.contains(&Kind::Convolution))
        .pay(&flash::FIXED_TREES_OF_ROWS, is_fixed && !has_window)
        .pay(&flash::FIXED_TREES_BY_RULES, is_fixed && kinds.contains(&Kind::Sentinels))
        .pay(&flash::CLASSES, !is_value)
        .pay(&flash::WINDOWS_OF_CLASSES, has_window && !is_value)
        .pay(&flash::VALUES_OF_WINDOWS, has_window && is_value && !kinds.contains(&Kind::Linear))
        .pay(&flash::WINDOWS_BY_RULES, has_window && kinds.contains(&Kind::Sentinels))
        .pay(&stack::CHECK_OF_A_REGION, has_region)
        .pay(&stack::CHECK_OF_RULES, kinds.contains(&Kind::Sentinels))
        .pay(&flash::MANY_CLASSES, !has_window && model.scores() > STACK_CLASSES)
        .pay(&flash::VALUES, is_value && !kinds.contains(&Kind::Linear))
        .stored = layout.blob_bytes(model)?;
    Ok(())
}
