/**
 * A deterministic simulator that checks the guarantees against the production code. See {@link
 * Simulation}.
 */
@NullMarked
package dev.giveway.simulator;

import org.jspecify.annotations.NullMarked;
