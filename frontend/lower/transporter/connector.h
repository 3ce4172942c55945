// The DataConnector's attributes, as the InputSpec of a file to read or to write.
#pragma once

#include "frontend/lower/transporter/operators.h"

namespace mloadc::job {

void readConnector(Operator &use, const Attributes &attributes, const JobEnvironment &environment);

} // namespace mloadc::job
