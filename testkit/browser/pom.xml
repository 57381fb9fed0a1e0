<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.giveway</groupId>
    <artifactId>giveway</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>giveway-test-browser</artifactId>
  <description>Uses the web page in Chromium. It is built in the browser profile.</description>

  <properties>
    <browser.chromium>/usr/bin/chromium</browser.chromium>
    <browser.driver>/usr/bin/chromedriver</browser.driver>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.giveway</groupId>
      <artifactId>giveway-cli</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.giveway</groupId>
      <artifactId>giveway-test-support</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.seleniumhq.selenium</groupId>
      <artifactId>selenium-chrome-driver</artifactId>
      <version>4.55.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.seleniumhq.selenium</groupId>
      <artifactId>selenium-support</artifactId>
      <version>4.55.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <systemPropertyVariables>
            <browser.chromium>${browser.chromium}</browser.chromium>
            <browser.driver>${browser.driver}</browser.driver>
          </systemPropertyVariables>
          <environmentVariables>
            <!-- Selenium must never fetch a browser or report its use. -->
            <SE_OFFLINE>true</SE_OFFLINE>
            <SE_AVOID_STATS>true</SE_AVOID_STATS>
            <GIVEWAY_WEB_TOKEN/>
          </environmentVariables>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-enforcer-plugin</artifactId>
        <configuration>
          <rules>
            <bannedDependencies>
              <includes combine.children="append">
                <include>dev.giveway:*:*:*:test</include>
              </includes>
            </bannedDependencies>
          </rules>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
