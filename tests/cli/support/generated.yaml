# Schemas in the shapes that generators give them.
openapi: 3.0.3
info: {title: Generated, version: "1"}
paths:
  /pets:
    post: {requestBody: {content: {application/json: {schema: &pet {$ref: "#/components/schemas/Pet"}}}}}
  /boats:
    post: {requestBody: {content: {application/json: {schema: &boat {$ref: "#/components/schemas/Boat"}}}}}
  /nested:
    post:
      requestBody:
        content:
          application/json:
            schema:
              properties:
                pet: {allOf: [*pet], nullable: true}
                pets: {items: *pet}
                boat: *boat
                boats: {items: *boat}
                lamps: {items: {$ref: "#/components/schemas/Lamp"}}
  /loose:
    post:
      requestBody:
        content:
          application/json:
            schema:
              properties:
                season: {type: integer, enum: [Spring, Autumn]}
                seasons: {type: array, items: {type: integer}, enum: [Spring, Autumn]}
                either: {type: object, oneOf: [{type: string}, {type: integer}]}
                any: {type: object}
                map: {additionalProperties: {type: object}}
                pair: {properties: {value: {type: object}}}
  /holder:
    patch: {requestBody: {content: {application/json-patch+json: {schema: {properties: {operations: {}}}}}}}
  /change:
    patch: {requestBody: {content: {application/json-patch+json: {schema: {properties: {op: {}, path: {}, value: {type: object}}}}}}}
  /any:
    patch:
      requestBody:
        content:
          application/json-patch+json: {schema: {type: object}}
          application/merge-patch+json: {schema: {type: object}}
  /bed:
    post: {requestBody: {content: {application/json-patch+json: &bed {schema: {$ref: "#/components/schemas/Bed"}}}}}
    patch:
      requestBody:
        content:
          application/json: *bed
          application/merge-patch+json: *bed
          application/json-patch+json: {schema: {type: array}}
  /scores:
    post:
      requestBody:
        content:
          application/json:
            schema: {required: [title, link], properties: {title: {}, link: {}, cover: {properties: {url: {}}}}}
          multipart/form-data:
            schema: {required: [title, sheet], properties: {title: {}, sheet: &file {type: string, format: binary}, cover: *file}}
          application/pdf: {schema: *file}
          image/*: {schema: *file}
          text/csv: {schema: *file}
  /scans:
    post: {requestBody: {content: {multipart/form-data: {schema: {properties: {scan: {}, pages: {type: array, items: {}}}}}}}}
  /teas:
    get:
      parameters:
        - {name: since, in: query, schema: {type: string, format: date-time}}
        - {name: text, in: query, schema: {type: string}}
        - {name: arg, in: header, schema: {type: string}}
    put:
      requestBody:
        content:
          application/xml: {schema: {items: &soil {$ref: "#/components/schemas/Soil"}, xml: {name: all}}}
    post:
      requestBody:
        content:
          application/xml:
            schema:
              xml: {name: tea, prefix: t, namespace: "urn:tea"}
              required: [name]
              properties:
                id: {type: integer, xml: {attribute: true}}
                name: {type: string, xml: {name: Name}}
                tags: {items: {xml: {name: tag}}, xml: {wrapped: true}}
                notes: {items: {}}
                price: {properties: {unit: {xml: {nodeType: attribute}}, sum: {xml: {nodeType: text}}}}
components:
  schemas:
    Pet: {properties: {kind: {type: string, readOnly: true}}, additionalProperties: false, discriminator: {propertyName: kind}}
    Dog: {allOf: [*pet], properties: {bark: {}}, additionalProperties: false}
    Puppy: {allOf: [{$ref: "#/components/schemas/Dog"}, {properties: {toy: {}}, additionalProperties: false}]}
    Boat: {oneOf: [{$ref: "#/components/schemas/Sail"}, {required: [power]}], discriminator: {propertyName: rig}}
    Sail: {required: [masts], properties: {masts: {}}, additionalProperties: false}
    Soil: {required: [kind], properties: {kind: {}, depth: {type: integer}}, additionalProperties: false}
    Lamp: {allOf: [*soil, {properties: {watts: {}, spare: {allOf: [{$ref: "#/components/schemas/Lamp"}, *soil]}}}]}
    Bed: {required: [label], properties: {label: {type: string}, note: {type: string}, soil: *soil, layers: {items: *soil}}}
