/** The operations below the API that the service module may use. */
@NullMarked
package dev.giveway.internal.service;

import org.jspecify.annotations.NullMarked;
