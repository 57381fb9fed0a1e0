/** Standard output and standard error: JSON, text tables, progress and logs. */
@NullMarked
package dev.giveway.internal.commands.output;

import org.jspecify.annotations.NullMarked;
