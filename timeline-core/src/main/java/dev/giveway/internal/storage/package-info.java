/** What the implementations of {@code Storage} share. */
@NullMarked
package dev.giveway.internal.storage;

import org.jspecify.annotations.NullMarked;
