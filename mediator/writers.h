#pragma once

#include "rdf/results/writer.h"
#include "weft/results.h"

namespace weft::mediator {

/// Throws InputError if the format cannot hold an answer of this form.
std::unique_ptr<rdf::ResultWriter> make_writer(Format format, Results::Form form, rdf::ResultHead head);
std::unique_ptr<rdf::ResultWriter> make_rdf_xml_writer(rdf::ResultHead head);

}  // namespace weft::mediator
