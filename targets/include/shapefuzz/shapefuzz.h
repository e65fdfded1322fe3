// All that a test of your own tensor code needs.
#pragma once

#include <shapefuzz/checks.h>
#include <shapefuzz/contracts.h>
#include <shapefuzz/device.h>
#include <shapefuzz/find.h>
#include <shapefuzz/function.h>
