/** Text and encodings that the service and the command line share. */
@NullMarked
package dev.giveway.service.internal;

import org.jspecify.annotations.NullMarked;
