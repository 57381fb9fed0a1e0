/** The encodings of the files under {@code .hoodie}: commits, plans and properties. */
@NullMarked
package dev.giveway.internal.metadata;

import org.jspecify.annotations.NullMarked;
