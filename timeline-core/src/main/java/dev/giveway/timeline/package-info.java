/** Instants, their files and their states. */
@NullMarked
package dev.giveway.timeline;

import org.jspecify.annotations.NullMarked;
