<?xml version="1.0"?>
<!-- Turns orders into an HTML report: grouping, sorting, look-ups, arithmetic,
     string functions and a recursive template. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:output method="html" encoding="UTF-8"/>
  <xsl:key name="region" match="order" use="@region"/>
  <xsl:key name="sku" match="item" use="@sku"/>

  <xsl:template match="/orders">
    <html><body>
      <xsl:for-each select="order[generate-id() = generate-id(key('region', @region)[1])]">
        <xsl:sort select="@region"/>
        <h1><xsl:value-of select="concat(@region, ': ', count(key('region', @region)))"/></h1>
        <xsl:apply-templates select="key('region', @region)">
          <xsl:sort select="customer"/>
        </xsl:apply-templates>
      </xsl:for-each>
    </body></html>
  </xsl:template>

  <xsl:template match="order">
    <h2 id="order-{@id}"><xsl:value-of select="translate(customer, 'aeiou', 'AEIOU')"/></h2>
    <table>
      <xsl:apply-templates select="item">
        <xsl:sort select="price" data-type="number" order="descending"/>
      </xsl:apply-templates>
      <tr><td><xsl:value-of select="sum(item/@quantity)"/></td></tr>
    </table>
    <xsl:call-template name="words">
      <xsl:with-param name="text" select="concat(normalize-space(note), ' ')"/>
    </xsl:call-template>
  </xsl:template>

  <xsl:template match="item">
    <tr>
      <xsl:if test="price &gt; 50 and position() != last()">
        <xsl:attribute name="class">dear</xsl:attribute>
      </xsl:if>
      <td><xsl:number/></td>
      <td><xsl:value-of select="name"/></td>
      <td><xsl:value-of select="round(price * @quantity)"/></td>
      <td><xsl:value-of select="count(key('sku', @sku)[@quantity &gt; 4])"/></td>
    </tr>
  </xsl:template>

  <xsl:template name="words">
    <xsl:param name="text"/>
    <xsl:if test="contains($text, ' ')">
      <span><xsl:value-of select="substring-before($text, ' ')"/></span>
      <xsl:call-template name="words">
        <xsl:with-param name="text" select="substring-after($text, ' ')"/>
      </xsl:call-template>
    </xsl:if>
  </xsl:template>
</xsl:stylesheet>
