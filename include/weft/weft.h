#pragma once

#include "weft/catalog.h"
#include "weft/error.h"
#include "weft/export.h"
#include "weft/extension.h"
#include "weft/format.h"
#include "weft/mediator.h"
#include "weft/results.h"
#include "weft/server_settings.h"
#include "weft/statistics.h"
#include "weft/term.h"
