/** The exception for a change whose outcome the journal cannot determine. */
@NullMarked
package dev.giveway.journal;

import org.jspecify.annotations.NullMarked;
