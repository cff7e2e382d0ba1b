import type { FieldProps } from '@rjsf/utils';
import { objectOf, textOf } from '../../../../lib/base/json.ts';
import { checkUploadSize } from '../../../../lib/call/arguments/file-argument.ts';
import { showError } from '../../ui/toast.ts';

function base64Of(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).replace(/^[^,]*,?/, ''));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}

export function FileField({ formData, fieldPathId, onChange }: FieldProps) {
  async function attach(file: File | undefined) {
    if (!file) return;
    checkUploadSize(file.size);
    onChange(
      { base64: await base64Of(file), filename: file.name, ...(file.type && { contentType: file.type }) },
      fieldPathId.path,
    );
  }
  return (
    <div className="control relative flex items-center gap-2 text-xs outline-accent has-focus-visible:outline-2">
      <span className="link shrink-0">Choose a file</span>
      <span className="truncate text-muted">
        {formData ? (textOf(objectOf(formData).filename) ?? 'Sample content') : 'None yet'}
      </span>
      <input
        id={fieldPathId.$id}
        type="file"
        onChange={(event) => attach(event.target.files?.[0]).catch(showError)}
        className="absolute inset-0 size-full cursor-pointer opacity-0"
      />
    </div>
  );
}
