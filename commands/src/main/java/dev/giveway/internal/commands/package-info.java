/** The commands that need no service. Both the launcher and spark-submit run them. */
@NullMarked
package dev.giveway.internal.commands;

import org.jspecify.annotations.NullMarked;
