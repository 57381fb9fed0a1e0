/** Everything below this package serves Giveway's own modules, and changes without notice. */
@NullMarked
package dev.giveway.internal;

import org.jspecify.annotations.NullMarked;
