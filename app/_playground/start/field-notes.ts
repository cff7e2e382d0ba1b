export const FIELD_NOTES = `openapi: 3.1.0
info:
  title: Field notes
  version: 2.0.0
  description: Notebooks that nest, notes made of blocks, and attachments.
servers:
  - url: https://notes.example.com/v2
security:
  - session: []
paths:
  /notebooks:
    get:
      operationId: listNotebooks
      tags: [Notebooks]
      summary: List notebooks as a tree
      parameters:
        - name: depth
          in: query
          description: How many levels of children to return.
          schema: { type: integer, minimum: 1, maximum: 5, default: 2 }
      responses:
        '200':
          description: The top-level notebooks.
          content:
            application/json:
              schema:
                type: array
                items: { $ref: '#/components/schemas/Notebook' }
    post:
      operationId: createNotebook
      tags: [Notebooks]
      summary: Create a notebook with its children
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/Notebook' }
      responses:
        '201':
          description: The new notebook.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/Notebook' }
  /notebooks/{notebookId}/notes:
    parameters:
      - name: notebookId
        in: path
        required: true
        schema: { type: string, example: nb_coast }
    get:
      operationId: searchNotes
      tags: [Notes]
      summary: Search the notes of a notebook
      parameters:
        - name: labels
          in: query
          description: Notes must carry all of these.
          explode: false
          schema:
            type: array
            items: { type: string }
        - name: seen
          in: query
          style: deepObject
          explode: true
          schema:
            type: object
            properties:
              after: { type: string, format: date }
              before: { type: string, format: date }
      responses:
        '200':
          description: The matching notes.
          content:
            application/json:
              schema:
                type: array
                items: { $ref: '#/components/schemas/Note' }
    post:
      operationId: createNote
      tags: [Notes]
      summary: Write a note
      description: A note is a list of blocks. Each block is text, a sighting or a place.
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/Note' }
      responses:
        '201':
          description: The new note.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/Note' }
        '409':
          description: The notebook is archived.
          content:
            application/json:
              example: { error: This notebook is archived. }
  /notes/{noteId}:
    delete:
      operationId: deleteNote
      tags: [Notes]
      summary: Delete a note and its attachments
      parameters:
        - $ref: '#/components/parameters/NoteId'
      responses:
        '204':
          description: Deleted.
  /notes/{noteId}/attachments:
    post:
      operationId: attachFile
      tags: [Attachments]
      summary: Attach a photo or a recording to a note
      parameters:
        - $ref: '#/components/parameters/NoteId'
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              required: [file]
              properties:
                file: { type: string, format: binary }
                caption: { type: string }
      responses:
        '201':
          description: Stored.
          content:
            application/json:
              example: { id: att_81, bytes: 48211 }
components:
  securitySchemes:
    session: { type: http, scheme: bearer }
  parameters:
    NoteId:
      name: noteId
      in: path
      required: true
      schema: { type: string, example: note_17 }
  schemas:
    Notebook:
      type: object
      required: [name]
      properties:
        id: { type: string, readOnly: true, example: nb_coast }
        name: { type: string, example: Coast path }
        children:
          type: array
          items: { $ref: '#/components/schemas/Notebook' }
    Note:
      type: object
      required: [title, blocks]
      properties:
        id: { type: string, readOnly: true, example: note_17 }
        title: { type: string, example: Low tide at the estuary }
        starred: { type: boolean }
        blocks:
          type: array
          items: { $ref: '#/components/schemas/Block' }
    Block:
      oneOf:
        - $ref: '#/components/schemas/Text'
        - $ref: '#/components/schemas/Sighting'
        - $ref: '#/components/schemas/Place'
      discriminator:
        propertyName: kind
    Text:
      type: object
      required: [kind, text]
      properties:
        kind: { const: Text }
        text: { type: string, example: Wind from the west. }
    Sighting:
      type: object
      required: [kind, species]
      properties:
        kind: { const: Sighting }
        species: { type: string, example: Curlew }
        count: { type: integer, minimum: 1 }
    Place:
      type: object
      required: [kind, latitude, longitude]
      properties:
        kind: { const: Place }
        latitude: { type: number, minimum: -90, maximum: 90 }
        longitude: { type: number, minimum: -180, maximum: 180 }
`;
