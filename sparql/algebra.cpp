#include "sparql/algebra.h"
