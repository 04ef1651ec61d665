/* Spinney's C library. spinney.h describes its calls. */
#include "spinney.h"

#ifndef SPINNEY_KINDS
#define SPINNEY_KINDS SPINNEY_ALL_KINDS
#endif
#if (SPINNEY_KINDS) < 1 || (SPINNEY_KINDS) > SPINNEY_ALL_KINDS
#error "SPINNEY_KINDS must be a sum of the kinds in spinney.h."
#endif
#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "Blobs are little-endian and are read in place."
#endif
#define SPINNEY_LIBRARY_

#include "parts/base.h"
#include "parts/loops.h"
#include "parts/constants.h"
#include "parts/checksum.h"
#include "library/fields.h"
#include "parts/inputs.h"
#include "parts/answer.h"
#include "parts/packed.h"
#include "parts/terms.h"
#include "parts/regular.h"
#include "parts/levels.h"
#include "parts/dot_assembly.h"
#include "parts/dot.h"
#include "parts/network.h"
#include "parts/convolution.h"
#include "parts/region.h"
#include "parts/baseline.h"
#include "parts/arithmetic.h"
#include "parts/passes_assembly.h"
#include "parts/passes.h"
#include "parts/frames.h"
#include "parts/motion.h"
#include "parts/travel.h"
#include "parts/carry.h"
#include "parts/sines.h"
#include "parts/band.h"
#include "parts/spectrum_assembly.h"
#include "parts/spectrum.h"
#include "parts/features.h"
#include "parts/stream.h"
#include "library/frame.h"
#include "library/fixed_thumb.h"
#include "library/fixed.h"
#include "library/check_fixed.h"
#include "library/check_bodies.h"
#include "library/load.h"
#include "library/rows.h"
#include "library/anomalies.h"
#include "library/streams.h"
#include "library/replay.h"
#include "library/errors.h"
