/** The file operations that Giveway needs, with the guarantees that its safety depends on. */
@NullMarked
package dev.giveway.storage;

import org.jspecify.annotations.NullMarked;
