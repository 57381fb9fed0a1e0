/** The values of a group of settings. */
@NullMarked
package dev.giveway.service.support;

import org.jspecify.annotations.NullMarked;
