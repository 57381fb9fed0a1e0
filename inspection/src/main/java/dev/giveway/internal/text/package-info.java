/** Formatting and parsing of the text that commands and the service share. */
@NullMarked
package dev.giveway.internal.text;

import org.jspecify.annotations.NullMarked;
