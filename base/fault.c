#include "base/fault.h"

int (*fault_hook)(enum fault_point point);
