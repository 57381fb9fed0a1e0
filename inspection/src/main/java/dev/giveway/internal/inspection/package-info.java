/** Read-only descriptions of instants, files and findings, for commands and the web page. */
@NullMarked
package dev.giveway.internal.inspection;

import org.jspecify.annotations.NullMarked;
