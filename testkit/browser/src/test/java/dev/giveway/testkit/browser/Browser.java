package dev.giveway.testkit.browser;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.StaleElementReferenceException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;
import org.openqa.selenium.support.ui.WebDriverWait;

/** Headless Chromium, which can reach nothing but loopback. */
final class Browser implements AutoCloseable {
  private static final Path PICTURES = Path.of("target/screenshots");

  private final ChromeDriver driver;

  Browser() {
    ChromeOptions options =
        new ChromeOptions()
            .setBinary(System.getProperty("browser.chromium"))
            .addArguments(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--disable-dev-shm-usage",
                "--no-first-run",
                "--no-proxy-server",
                "--hide-scrollbars",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
    if (System.getProperty("user.name").equals("root")) {
      options.addArguments("--no-sandbox");
    }
    driver =
        new ChromeDriver(
            new ChromeDriverService.Builder()
                .usingDriverExecutable(new File(System.getProperty("browser.driver")))
                .withTimeout(Duration.ofMinutes(2))
                .build(),
            options);
  }

  void open(Object url) {
    leave();
    resize(1440, 1500);
    setColorScheme("light");
    driver.get(url.toString());
  }

  void resize(int width, int height) {
    driver.executeCdpCommand(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", width, "height", height, "deviceScaleFactor", 1.5, "mobile", false));
  }

  void setColorScheme(String name) {
    driver.executeCdpCommand(
        "Emulation.setEmulatedMedia",
        Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", name))));
  }

  /** Waits for the element, since the page loads and redraws by itself. */
  <T> T with(String selector, Function<WebElement, T> use) {
    return new WebDriverWait(driver, Duration.ofMinutes(2), Duration.ofMillis(100))
        .ignoring(StaleElementReferenceException.class)
        .withMessage(() ->
            selector + " in\n" + driver.findElement(By.tagName("body")).getText() + getErrors())
        .until(page -> use.apply(page.findElement(By.cssSelector(selector))));
  }

  void click(String selector) {
    with(
        selector,
        element -> {
          element.click();
          return true;
        });
  }

  void drag(String selector, int pixels) {
    WebElement element = with(selector, Function.identity());
    new Actions(driver).dragAndDropBy(element, pixels, 0).perform();
  }

  void awaitText(String selector, String text) {
    with(selector, element -> element.getText().contains(text));
  }

  int countElements(String selector) {
    return driver.findElements(By.cssSelector(selector)).size();
  }

  void awaitDrawing() {
    driver.executeAsyncScript("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))");
  }

  void takeScreenshot(String selector, String name) throws IOException {
    awaitDrawing();
    Files.write(
        Files.createDirectories(PICTURES).resolve(name + ".png"),
        this.<byte[]>with(selector, element -> element.getScreenshotAs(OutputType.BYTES)));
  }

  /**
   * Leaves the page, and returns what its console held: script errors, and anything that its policy
   * blocked.
   */
  List<String> leave() {
    driver.get("about:blank");
    return getErrors();
  }

  private List<String> getErrors() {
    return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
        .map(LogEntry::getMessage)
        .toList();
  }

  @Override
  public void close() {
    driver.quit();
  }
}
