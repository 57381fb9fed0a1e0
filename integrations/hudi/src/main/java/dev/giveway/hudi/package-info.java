/**
 * Giveway's protocol behind Hudi's plug-in points, and Hudi's writer of its metadata table behind
 * Giveway's. Hudi finds the public classes by the names that adoption records.
 */
@NullMarked
package dev.giveway.hudi;

import org.jspecify.annotations.NullMarked;
