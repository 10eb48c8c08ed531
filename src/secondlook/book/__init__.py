"""From notebooks and pages to a published book."""
