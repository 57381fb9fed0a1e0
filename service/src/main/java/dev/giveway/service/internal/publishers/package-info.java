/** The publishers that ship with Giveway, and how settings choose one. */
@NullMarked
package dev.giveway.service.internal.publishers;

import org.jspecify.annotations.NullMarked;
