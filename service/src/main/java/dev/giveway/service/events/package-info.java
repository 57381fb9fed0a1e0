/** A table's event log, and its delivery to publishers. */
@NullMarked
package dev.giveway.service.events;

import org.jspecify.annotations.NullMarked;
