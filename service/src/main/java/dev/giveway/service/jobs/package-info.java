/** Stored jobs, their runs and attempts, and retry policies. */
@NullMarked
package dev.giveway.service.jobs;

import org.jspecify.annotations.NullMarked;
