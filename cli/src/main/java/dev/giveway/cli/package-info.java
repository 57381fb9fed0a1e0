/** The launcher's entry point, the demo, and the commands that need the service. */
@NullMarked
package dev.giveway.cli;

import org.jspecify.annotations.NullMarked;
