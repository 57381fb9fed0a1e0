/** Data files and their groups. */
@NullMarked
package dev.giveway.files;

import org.jspecify.annotations.NullMarked;
