#pragma once

#include "weft/catalog.h"
#include "weft/error.h"
#include "weft/export.h"
#include "weft/format.h"
#include "weft/mediator.h"
#include "weft/results.h"
#include "weft/statistics.h"
