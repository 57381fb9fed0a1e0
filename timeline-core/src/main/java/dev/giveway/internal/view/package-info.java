/** Which data files are live, according to the commits and the metadata table. */
@NullMarked
package dev.giveway.internal.view;

import org.jspecify.annotations.NullMarked;
