/** The server, which runs the jobs of many tables and publishes their events. */
@NullMarked
package dev.giveway.service;

import org.jspecify.annotations.NullMarked;
